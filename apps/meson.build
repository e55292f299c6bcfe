# The programs see the library only through its public headers.
app_headers = include_directories('.')
app_common = static_library('app-common', 'common/output_name.c', 'common/settings.c', 'common/settings_apply.c',
                            include_directories: app_headers,
                            dependencies: [stippel, glib, maths])
app_base = declare_dependency(link_with: app_common, include_directories: app_headers,
                              dependencies: [stippel, glib, maths])

cli_sources = files(
  'cli/batch.c',
  'cli/cache.c',
  'cli/catalog.c',
  'cli/convert.c',
  'cli/convert_volume.c',
  'cli/crash_guard.c',
  'cli/film.c',
  'cli/info.c',
  'cli/info_json.c',
  'cli/info_mesh.c',
  'cli/info_text.c',
  'cli/info_volume.c',
  'cli/inputs.c',
  'cli/interrupt.c',
  'cli/main.c',
  'cli/plugin.c',
  'cli/render.c',
  'cli/render_tiles.c',
  'cli/run.c',
  'cli/run_arguments.c',
  'cli/run_inputs.c',
  'cli/run_list.c',
  'cli/run_report.c',
  'cli/run_tiles.c',
  'cli/shard.c',
  'cli/sources.c',
  'cli/terminal.c',
  'cli/tracing.c',
)

plugin_examples = custom_target(input: ['../examples/relief.c', '../examples/xyz_reader.c'],
                                output: 'plugin_examples.h', command: [find_program('../scripts/embed'), '@INPUT@'],
                                capture: true)

window_sources = files()
if get_option('window')
  subdir('window')
endif
