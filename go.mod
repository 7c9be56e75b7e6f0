module gangway

go 1.24
