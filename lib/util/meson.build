util_sources = files(
  'child.c',
  'clock.c',
  'cpuset.c',
  'error.c',
  'file.c',
  'libexec.c',
  'number.c',
  'pci_address.c',
  'root.c',
  'strv.c',
  'text.c',
  'unicode.c',
)
