drawmeter_add_folders()
