# meson setup build [--pkg-config-path PREFIX/lib/pkgconfig] [-Db_lto=true]
# meson compile -C build predictions

project('smooth', 'c', default_options: ['buildtype=release'], meson_version: '>= 0.58')

# The plugin's arguments must follow -fplugin, so all are in one list.
perfmodel = dependency('perfmodel')
flags = [
  '-fplugin=' + perfmodel.get_variable('plugin'),
  '-fplugin-arg-perfmodel-linked',
  '-fplugin-arg-perfmodel-machine=' + (meson.current_source_dir() / '../machine.yaml'),
  '-fplugin-arg-perfmodel-sizes=' + (meson.current_source_dir() / '../sizes.yaml'),
]
predicted = declare_dependency(compile_args: flags, link_args: flags)

smooth = executable('smooth', '../main.c', '../smooth.c', dependencies: predicted)

run_target('predictions', command: [perfmodel.get_variable('tool'), 'show', smooth])
