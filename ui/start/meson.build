start_resources = gnome.compile_resources('start-resources', 'start.gresource.xml', c_name: 'plb_start')
