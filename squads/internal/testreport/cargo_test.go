//go:build runners

package testreport

import "testing"

func TestRunnerCargo(t *testing.T) {
	t.Parallel()
	require(t, "cargo", "make")
	const stock = "\npassed stock/tests/basic.rs | works"
	check(t, unpack(t, "cargo"), []scenario{
		{name: "workspace", command: "cargo test", differs: true, want: wholeCargo},
		{name: "make", command: "make test", want: "cargo test" + stock},
		{name: "own flags", command: "cargo --color always t --no-fail-fast --manifest-path stock/Cargo.toml", want: "cargo test" + stock},
		{name: "does not compile", command: "cd broken && cargo test", differs: true, want: "cargo test\nunbuilt ~ cannot find value"},
		{name: "exit", command: "cd crash && cargo test --test exits -- --test-threads 1", differs: true, want: `cargo test
			failed crash/tests/exits.rs | exits`},
		{name: "exit among threads", command: "cd crash && cargo test --test exits -- --test-threads 2", differs: true, want: `cargo test
			failed crash/tests/exits.rs | (outside any test)`},
		{name: "nested", command: "cd crash && SECONDS=0 && cargo test --test nested >log 2>&1 && [ $SECONDS -lt 20 ]", want: `cargo test
			passed crash/tests/nested.rs | starts_cargo`},
		{name: "other commands", command: "cargo --version && cargo test -q --no-run"},
	})
}
