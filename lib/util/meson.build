util_sources = files(
  'child.c',
  'cpuset.c',
  'error.c',
  'file.c',
  'number.c',
  'pci_address.c',
  'root.c',
  'strv.c',
  'text.c',
  'unicode.c',
)
