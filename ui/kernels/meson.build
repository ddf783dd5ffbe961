kernel_page_resources = gnome.compile_resources('kernels-resources', 'kernels.gresource.xml', c_name: 'plb_kernels')
