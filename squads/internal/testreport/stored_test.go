package testreport

const wholeCargo = `cargo test
	failed cart/src/lib.rs | tests::gives_up ~ gave up
	skipped cart/src/lib.rs | tests::later
	passed cart/src/lib.rs | tests::overflows
	passed cart/src/lib.rs (doc) | add @ cart/src/lib.rs
	skipped cart/src/lib.rs (doc) | add #2 @ cart/src/lib.rs
	passed cart/tests/basic.rs | works
	passed stock/tests/basic.rs | works`
