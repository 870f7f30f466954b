programs += ['fuzz/test_properties']

fuzz_sources = files(
  'fuzz.c', 'fuzz_core.c', 'fuzz_filters.c', 'fuzz_health.c', 'fuzz_kernel.c',
  'fuzz_machine.c', 'fuzz_rules.c', 'fuzz_settings.c',
  'fuzz_tools.c', 'fuzz_trace.c', 'tree.c',
  'fuzz_readings.c', 'fuzz_turns.c', 'fuzz_worker.c',
  '../../cli/diagnose/scrub.c', '../../cli/record/json_stream.c', '../../cli/record/trace_reader.c',
  '../../cli/snapshot/scrub.c',
) + tuner_sources

test('corpus', executable('test_corpus', 'test_corpus.c', fuzz_sources, dependencies: support),
  timeout: 1800)
test('fuzz', find_program('brief.sh'), timeout: 1800)

# scripts/fuzz asks for this one, in a build that clang has instrumented.
executable('fuzz', 'entry.c', fuzz_sources, include_directories: includes, link_with: client,
  dependencies: [json_c, libsystemd], link_args: '-fsanitize=fuzzer', build_by_default: false)
