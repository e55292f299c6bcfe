# The programs see the library only through its public headers.
app_headers = include_directories('.')
app_common = static_library('app-common', 'common/settings.c', include_directories: app_headers,
                            dependencies: [stippel, glib, maths])
app_base = declare_dependency(link_with: app_common, include_directories: app_headers,
                              dependencies: [stippel, glib, maths])

cli_sources = files(
)

window_sources = files()
if get_option('window')
  subdir('window')
endif
