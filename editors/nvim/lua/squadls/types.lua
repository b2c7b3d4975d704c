---@meta
-- The parts of docs/reference/protocol.md that the plugin reads.

---@alias squadls.State
---| 'queued' | 'running' | 'waiting' | 'reviewing'
---| 'ready' | 'vetoed' | 'done' | 'failed' | 'cancelled' | 'accepted' | 'discarded'

---@class squadls.Task
---@field id string
---@field workspace string
---@field state squadls.State
---@field instruction string
---@field title string
---@field actions string[]
---@field override? { question: string, button: string, reasons: string[] }
---@field location? { path: string, line: integer, endLine: integer }
---@field plan? string
---@field activity? string
---@field progress? string[]
---@field attempts? squadls.Attempt[]
---@field summary? string
---@field error? string
---@field warnings { kind: string, message: string }[]
---@field files squadls.File[]
---@field extent? string
---@field unsaved? string[]
---@field conflicts? squadls.Conflict[]
---@field comments? squadls.Comment[]
---@field check? squadls.Check
---@field proof? squadls.Proof
---@field reviews squadls.Verdict[]
---@field question? squadls.Question
---@field usage { inputTokens: integer, outputTokens: integer, costText?: string }
---@field pullRequest? { url: string, draft: boolean }
---@field ownChanges? boolean
---@field conversation? boolean
---@field created string
---@field started string
---@field updated string

---@class squadls.Attempt
---@field number integer
---@field label string
---@field state squadls.State
---@field chosen boolean
---@field proof? squadls.Proof
---@field summary? string
---@field verdict? string

---@class squadls.Check
---@field command string
---@field passed boolean
---@field output string

---@class squadls.Proof
---@field level 'proved'|'checked'|'unchecked'|'failed'
---@field summary string
---@field changedFiles? string[]
---@field stale? boolean

---@class squadls.Trial
---@field detected string[]
---@field setup? string
---@field setupFailure? string
---@field check? squadls.Check
---@field verdict string

---@class squadls.File
---@field path string
---@field status 'added'|'modified'|'deleted'
---@field added integer
---@field removed integer
---@field accepted? boolean
---@field partlyAccepted? boolean
---@field left? { added: integer, removed: integer }
---@field overridden? boolean

---@class squadls.Conflict
---@field path string
---@field line integer
---@field why? string

---@class squadls.Comment
---@field id integer
---@field path string
---@field line integer
---@field removed? boolean
---@field code string
---@field outdated? boolean
---@field message string

---@class squadls.Test
---@field name string
---@field group string
---@field path? string
---@field line? integer
---@field inDiff? boolean

---@class squadls.Verdict
---@field reviewer string
---@field veto boolean
---@field lead? boolean
---@field qa? boolean
---@field approved boolean
---@field verdict string
---@field comments string
---@field findings squadls.Finding[]
---@field testChanges? { path: string, reason: string }[]
---@field unjustified? string[]

---@class squadls.Finding
---@field path string
---@field line integer
---@field message string
---@field command? string
---@field output? string

---@class squadls.Question
---@field id integer
---@field agent string
---@field text string
---@field choices string[]
---@field tool? string
---@field always? string
---@field plan? boolean
---@field cost? table

---@class squadls.Event
---@field seq integer
---@field kind string
---@field agent? string
---@field attempt? integer
---@field text string

---@class squadls.Diff
---@field patch string
---@field files squadls.FileDiff[]
---@field version string

---@class squadls.FileDiff
---@field path string
---@field before string|vim.NIL Null if the file is absent on that side, or binary.
---@field after string|vim.NIL
---@field withAccepted? string
---@field hunks squadls.Hunk[]

---@class squadls.Hunk
---@field beforeLine integer
---@field beforeCount integer
---@field afterLine integer
---@field afterCount integer
---@field accepted boolean

---@class squadls.Models
---@field model string
---@field overrides string[]
---@field providers squadls.Provider[]

---@class squadls.Provider
---@field name string
---@field example? string
---@field keyVariable? string
---@field hasKey boolean
---@field status string
---@field models? { name: string, detail?: string }[]

---@class squadls.Squad
---@field slug string
---@field name string
---@field projectPath string
---@field agents squadls.Agent[]
---@field warnings { message: string }[]

---@class squadls.Agent
---@field name string
---@field role string
---@field lead boolean
---@field qa boolean
---@field status 'idle'|'working'|'error'
---@field failure? { message: string }

---@class squadls.Skill
---@field slug string
---@field description string
---@field uri string
---@field scope string
---@field problems { severity: string, line: integer, message: string }[]
---@field removable boolean
---@field shadowedBy? string
---@field error? string

---@class squadls.Offer
---@field name string
---@field description string
---@field default boolean

---@class squadls.Tool
---@field name string
---@field description string
---@field source string
---@field inputSchema { properties?: table<string, table>, required?: string[] }

---@class squadls.Result
---@field success boolean
---@field text string
---@field data? any

---@class squadls.Failure
---@field message string
---@field kind? string
