//go:build runners

package testreport

import "testing"

func TestRunnerPytest(t *testing.T) {
	t.Parallel()
	require(t, "pytest", "make")
	check(t, unpack(t, "python"), []scenario{
		{name: "own report", command: "pytest -q --tb=line api/test_retry.py --junitxml=own.xml; rm own.xml", want: "pytest" + retryPytest},
		{name: "does not import", command: "cd api && python3 -m pytest test_broken.py test_retry.py", differs: true, want: "pytest" + retryPytest + `
			unbuilt api/test_broken.py ~ No module named`},
		{name: "workers", command: "pytest -n 1 api/test_broken.py api/test_retry.py", differs: true, want: "pytest" + retryPytest + `
			unbuilt api/test_broken.py ~ No module named`},
		{name: "make", command: "make test", want: `pytest
			passed api/test_good.py | test_starts_pytest
			passed web/test_good.py | test_file[web/test_good.py]`},
		{name: "exit", command: "pytest api/test_exits.py", want: `pytest
			failed api/test_exits.py | test_exits`},
		{name: "conftest", command: "pytest bad", want: "pytest\nunbuilt ~ missing"},
		{name: "own sitecustomize", command: `PYTHONPATH="$PYTHONPATH:site" python3 -c 'import unittest'`},
	})
}

func TestRunnerUnittest(t *testing.T) {
	t.Parallel()
	require(t, "python3", "django-admin")
	const django = `unittest
		passed django/tests.py | CartTest.test_adds
		passed django/tests.py | StockTest.test_counts`
	check(t, unpack(t, "python"), []scenario{
		{name: "discover", command: "cd unit && python3 -m unittest discover", want: `unittest
			failed unit/tests/test_retry.py | RetryTest.tearDownClass ~ leaked
			passed unit/tests/test_retry.py | RetryTest.test_200
			failed unit/tests/test_retry.py | RetryTest.test_503 ~ gave up
			passed unit/tests/test_retry.py | RetryTest.test_503 [200]
			failed unit/tests/test_retry.py | RetryTest.test_503 [503]
			skipped unit/tests/test_retry.py | RetryTest.test_known
			skipped unit/tests/test_retry.py | RetryTest.test_later
			unbuilt unit/tests/test_broken.py ~ SyntaxError`},
		{name: "named", command: "cd unit && python3 -m unittest tests.test_broken", differs: true, want: "unittest\nunbuilt ~ SyntaxError"},
		{name: "django", command: "cd django && python3 manage.py test", want: django},
		{name: "django in parallel", command: "cd django && python3 manage.py test --parallel 2", want: django},
	})
}
