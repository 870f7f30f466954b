programs += ['cli/record/test_record', 'cli/record/test_receipt', 'cli/record/test_merge']
