private_headers = include_directories('.')

# libcurl, PROJ and libgeotiff are compiled against, but loaded only when a file needs them.
soname = find_program('../scripts/soname')
library_arguments = ['-isystem', '/usr/include/geotiff']
foreach macro, file : {'CURL_SONAME': 'libcurl.so', 'PROJ_SONAME': 'libproj.so', 'GEOTIFF_SONAME': 'libgeotiff.so'}
  name = run_command(soname, cc.cmd_array()[-1], file, check: true).stdout().strip()
  library_arguments += '-D@0@="@1@"'.format(macro, name)
endforeach

library_dependencies = [
  glib, maths, dependency('threads'), dependency('dl'), dependency('libdeflate'), dependency('cairo'),
  dependency('epoxy'), dependency('jansson'), dependency('proj').partial_dependency(compile_args: true, includes: true),
  dependency('libcurl', version: '>=7.85').partial_dependency(compile_args: true, includes: true),
]

# Kernels are built once for each instruction set, and chosen at run time.
kernel_sources = files(
  'data/column_kernels.c',
  'formats/laz/codec/decoder_narrow.c',
  'formats/laz/codec/decoder_wide.c',
  'formats/laz/codec/encoder_narrow.c',
  'formats/laz/codec/encoder_wide.c',
  'render/cpu/finish.c',
  'render/cpu/raster.c',
  'render/cull_kernels.c',
)
simd_levels = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  simd_levels += {'avx2': ['-march=x86-64-v3'], 'avx512': ['-march=x86-64-v4']}
endif
kernels = []
foreach level, flags : simd_levels
  kernels += static_library('kernels-' + level, kernel_sources,
                            c_args: library_arguments + flags + ['-DSIMD_SUFFIX=' + level],
                            include_directories: [public_headers, private_headers],
                            dependencies: library_dependencies, gnu_symbol_visibility: 'hidden')
endforeach

sources = files(
  'base/arena.c',
  'base/bulk.c',
  'base/byte_source.c',
  'base/context.c',
  'base/error.c',
  'base/http.c',
  'base/key_sort.c',
  'base/output_file.c',
  'base/pool.c',
  'base/scratch.c',
  'base/select.c',
  'base/shared_library.c',
  'base/simd.c',
  'base/text.c',
  'data/block.c',
  'data/block_store.c',
  'data/crs.c',
  'data/crs_text.c',
  'data/curve_order.c',
  'data/density.c',
  'data/filter.c',
  'data/filter_parse.c',
  'data/octree.c',
  'data/point_sort.c',
  'data/proj_library.c',
  'data/scan.c',
  'data/schema.c',
  'data/source.c',
  'data/statistics.c',
  'data/tally.c',
  'data/transform.c',
  'formats/assign.c',
  'formats/demo/demo.c',
  'formats/demo/town_layout.c',
  'formats/demo/town_scan.c',
  'formats/formats.c',
  'formats/geotiff_keys.c',
  'formats/las/chunk_table.c',
  'formats/las/compressed.c',
  'formats/las/container.c',
  'formats/las/copc_reader.c',
  'formats/las/copc_writer.c',
  'formats/las/crs_records.c',
  'formats/las/fields.c',
  'formats/las/header.c',
  'formats/las/reader.c',
  'formats/las/template.c',
  'formats/las/writer.c',
  'formats/laz/chunk.c',
  'formats/laz/layout.c',
  'formats/picture.c',
  'jobs/color_depth.c',
  'jobs/convert.c',
  'jobs/geojson.c',
  'jobs/merged_source.c',
  'jobs/region.c',
  'jobs/remap.c',
  'jobs/target.c',
  'jobs/target_grid.c',
  'jobs/tiles.c',
  'render/coloring.c',
  'render/cpu/cpu_backend.c',
  'render/cpu/pick.c',
  'render/gl/batch_cache.c',
  'render/gl/context.c',
  'render/gl/gl_backend.c',
  'render/overlay.c',
  'render/palette.c',
  'render/plan.c',
  'render/renderer.c',
  'render/selection.c',
  'render/view.c',
  'scene/budget.c',
  'scene/cache.c',
  'scene/camera.c',
  'scene/cloud.c',
  'scene/framing.c',
  'scene/layers.c',
  'scene/loader.c',
  'scene/outline.c',
  'scene/placement.c',
  'scene/point_filter.c',
  'scene/read_task.c',
  'scene/resort.c',
  'scene/scene.c',
  'scene/sorted_copy.c',
  'scene/style.c',
  'scene/summary.c',
  'scene/survey.c',
)

shaders = custom_target(input: ['render/look.h', 'render/gl/finish.comp', 'render/gl/points.comp'],
                        output: 'shaders.h', command: [find_program('../scripts/embed'), '@INPUT@'],
                        capture: true)

library = static_library('stippel', sources, shaders, c_args: library_arguments, link_whole: kernels,
                         include_directories: [public_headers, private_headers],
                         dependencies: library_dependencies)
stippel = declare_dependency(link_with: library, include_directories: public_headers)

# For tests, which may look inside.
stippel_inside = declare_dependency(link_with: library, compile_args: library_arguments,
                                    include_directories: [public_headers, private_headers],
                                    dependencies: library_dependencies)
