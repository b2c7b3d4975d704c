package testreport

import "testing"

const (
	goodGo = `go test
		passed example.com/shop/good | TestAdds @ good
		skipped example.com/shop/good | TestLater @ good
		passed example.com/shop/good | TestStartsGo @ good`
	retryGo = `
		passed example.com/shop/retry | TestPrints @ retry
		failed example.com/shop/retry | TestRetry @ retry
		passed example.com/shop/retry | TestRetry/200 @ retry
		failed example.com/shop/retry | TestRetry/503 @ retry ~ gave up <é>
		failed example.com/shop/retry | TestRetry/a/b @ retry ~ long long`
)

func TestGo(t *testing.T) {
	t.Parallel()
	check(t, unpack(t, "go"), []scenario{
		{name: "packages", command: "go test ./good ./retry ./teardown ./untested", want: goodGo + retryGo + `
			failed example.com/shop/teardown | (outside any test) @ teardown ~ leaked
			passed example.com/shop/teardown | TestFine @ teardown`},
		{name: "verbose", command: "go test ./retry -v", want: "go test" + retryGo},
		{name: "this folder", command: "go -C good test -timeout 1m", want: goodGo},
		{name: "own json", command: "go test -json ./good | grep -c Action", want: goodGo},
		{name: "two modules", command: "(cd tools && go test ./...) && sh -c 'go test ./good'", want: goodGo + `
			passed example.com/tools | TestAdds @ tools`},
		{name: "does not compile", command: "go test ./broken", want: `go test
			unbuilt example.com/shop/broken @ broken ~ undefined: missing`},
		{name: "vet", command: "go test ./vetted", want: `go test
			unbuilt example.com/shop/vetted @ vetted ~ wrong type`},
		{name: "exit", command: "go test ./exits", want: `go test
			failed example.com/shop/exits | TestExits @ exits ~ leaving`},
		{name: "panic and timeout", command: "cd tools/_stuck; go test -run Panics; go test -timeout 100ms", differs: true, want: `go test
			failed example.com/tools/_stuck | TestHangs @ tools/_stuck ~ timed out
			failed example.com/tools/_stuck | TestPanics @ tools/_stuck ~ no stock`},
		{name: "no module", command: "mkdir -p bad && cd bad && echo nonsense >go.mod && go test", want: "go test\nunbuilt"},
		{name: "other commands", command: "go list ./good && go vet ./untested && go test -c -o /dev/null ./good && go test -list . ./good"},
	})
}

func TestGoGoesOn(t *testing.T) {
	t.Parallel()
	checkGoesOn(t, unpack(t, "go"), "go test ./retry")
}
