//go:build runners

package testreport

import "testing"

func TestRunnerCTest(t *testing.T) {
	t.Parallel()
	require(t, "cmake", "make", "cc")
	check(t, unpack(t, "cmake"), []scenario{
		{name: "ctest", command: "cmake -B build >/dev/null && ctest --test-dir build --output-on-failure", want: wholeCTest},
		{name: "make", command: "make -C build test CTEST_OUTPUT_ON_FAILURE=1", want: wholeCTest},
		{name: "does not compile", command: "cmake --build build --target broken", want: "unbuilt ~ missing"},
	})
}
