executable('bare-loop', 'bare-loop.c', override_options: ['b_sanitize=none', 'optimization=2'])
