package checkout

import "context"

// Named returns the base's files that have one of these names, in any folder and letter case. Their paths start at Top.
func (c Checkout) Named(ctx context.Context, names ...string) ([]string, error) {
	args := []string{"ls-files", "-z", "--"}
	for _, name := range names {
		args = append(args, ":(top,glob,icase)**/"+name)
	}
	return c.reader(c.baseIndex()).Env("GIT_LITERAL_PATHSPECS=0").Records(ctx, args...)
}
