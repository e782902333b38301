module sigmote/bccsp

go 1.21
