# Names from .symtab, .dynsym and the PLT, and DWARF with inlining, to damage.
damage_library = shared_library('to-damage', files('../../../src/format/records.c', '../../../src/format/bytes.c'),
  include_directories: includes,
  override_options: ['b_sanitize=none', 'optimization=2', 'debug=true', 'b_lundef=false'],
)

unit_tests += {
  'symbols-damage': {'sources': files('damage.c'), 'dependencies': [symbols_dep], 'reads': [damage_library]},
  'symbols-freshness': {'sources': files('freshness.c'), 'dependencies': [record_dep]},
  'symbols-names': {'sources': files('names.c'), 'dependencies': [symbols_dep]},
  'symbols-stopping': {'sources': files('stopping.c') + tape_sources, 'dependencies': [symbols_dep]},
}
