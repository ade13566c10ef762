package profile

import "sync"

// large is the size from which a second core pays.
const large = 4096

// together does independent things at once, when they are of a size that makes it worth it.
func together(size int, things ...func()) {
	var group sync.WaitGroup
	for _, thing := range things {
		if size < large {
			thing()
		} else {
			group.Go(thing)
		}
	}
	group.Wait()
}
