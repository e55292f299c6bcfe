project('stippel', 'c', 'cpp', license: 'MIT', meson_version: '>=1.0',
        default_options: ['c_std=c11', 'cpp_std=c++14', 'buildtype=release', 'warning_level=2', 'b_ndebug=false'])

cc = meson.get_compiler('c')
if host_machine.endian() != 'little'
  error('stippel needs a little-endian processor')
endif

# Without contraction into fused multiply-adds, every instruction set gives the same pictures.
add_project_arguments('-D_GNU_SOURCE', '-ffp-contract=off', '-fno-math-errno', '-fno-trapping-math',
                      '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla', '-Wno-psabi', language: 'c')

public_headers = include_directories('include')
glib = dependency('glib-2.0', version: '>=2.74')
maths = cc.find_library('m')

subdir('src')
subdir('apps')

# Declared here so that the programs land side by side at the top of the build folder.
dicom_decoder = executable('stippel-dicom', dicom_decoder_sources, dependencies: gdcm,
                           override_options: ['b_sanitize=none'])
plugin_reader = executable('stippel-reader', plugin_reader_sources, dependencies: stippel_inside)
cli = executable('stippel', cli_sources, plugin_examples, dependencies: [app_base, dependency('jansson')],
                 link_depends: [dicom_decoder, plugin_reader])
if window_sources.length() > 0
  window = executable('stippel-window', window_sources,
                      dependencies: [app_base, dependency('gtk+-3.0', version: '>=3.24'), dependency('jansson'),
                                     dependency('threads')])
endif

if get_option('tests')
  # So that the compiler and the linter see them.
  static_library('plugins', 'examples/relief.c', 'examples/xyz_reader.c', 'tests/plugins/products.c',
                 'tests/plugins/trials.c',
                 include_directories: public_headers)
  subdir('tests')
endif
