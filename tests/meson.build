cmocka = dependency('cmocka')
test_headers = include_directories('.')

foreach name : ['camera']
  test('test_' + name, executable('test_' + name, 'library/test_' + name + '.c',
                                  dependencies: [stippel, cmocka, glib, maths]))
endforeach
