package tasks

// A Diff is what a task changed.
type Diff struct {
	Patch string     `json:"patch"`
	Files []FileDiff `json:"files"`
	// Version names this diff. A revision makes another.
	Version string `json:"version"`
}

// A FileDiff holds both texts of a changed file. A text is nil if the file is
// absent on that side, or binary.
type FileDiff struct {
	Path   string  `json:"path"`
	Before *string `json:"before"`
	After  *string `json:"after"`
	// WithAccepted is Before with the accepted hunks, if there are some. What is left to accept leads from it to After.
	WithAccepted *string `json:"withAccepted,omitzero"`
	// Hunks can be accepted one by one. A file that is added, deleted or binary has none.
	Hunks []Hunk `json:"hunks"`
}

// A Hunk is one run of changed lines. Lines count from 1, and a side with none
// names the line before which they would be.
type Hunk struct {
	BeforeLine  int  `json:"beforeLine"`
	BeforeCount int  `json:"beforeCount"`
	AfterLine   int  `json:"afterLine"`
	AfterCount  int  `json:"afterCount"`
	Accepted    bool `json:"accepted"`
}
