# tests/run.py runs these programs, and finds the Python suites by their names.
cmocka = dependency('cmocka')
outside = declare_dependency(dependencies: [stippel, glib, maths])
laz_records = static_library('laz-records', 'tools/laz_records.c', dependencies: stippel_inside)
codec = declare_dependency(link_with: laz_records, dependencies: stippel_inside)

suites = {
  'test_camera': outside,
  'test_layers': outside,
  'test_laz_round_trip': codec,
  'test_laz_vectors': codec,
  'test_scene': outside,
  'test_sun': stippel_inside,
  'test_tracing': outside,
  'test_volumes': outside,
}
foreach name, access : suites
  test(name, executable(name, 'library' / name + '.c', dependencies: [access, cmocka]), timeout: 300)
endforeach

executable('compress-records', 'tools/compress_records.c', dependencies: codec)
executable('convert-floats', 'tools/convert_floats.c', dependencies: stippel_inside)
executable('dump-records', 'tools/dump_records.c', dependencies: outside)
