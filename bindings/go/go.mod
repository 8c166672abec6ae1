module gruntle

go 1.25
