package extender

import "golang.org/x/sync/errgroup"

// parallelRequests lets a group of 1,024 nodes be held and checked within one bind call, at 100 ms a request.
const parallelRequests = 32

// mapInParallel calls do for every item, also after an error. It returns the results in order, and the first error.
func mapInParallel[Item, Result any](items []Item, do func(Item) (Result, error)) ([]Result, error) {
	results := make([]Result, len(items))
	var all errgroup.Group
	all.SetLimit(parallelRequests)
	for i, item := range items {
		all.Go(func() (err error) {
			results[i], err = do(item)
			return err
		})
	}
	err := all.Wait()
	return results, err
}
