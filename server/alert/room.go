package alert

// DiskRoom gives the free bytes on a folder's disk, and whether that is little enough for an alert.
func DiskRoom(dir string) (free uint64, low bool, err error) {
	free, size, err := DiskSpace(dir)
	return free, free < min(size/lowShare, plenty), err
}
