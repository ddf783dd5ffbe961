layer_common_sources += files('report.c')
