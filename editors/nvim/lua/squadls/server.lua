-- Runs one server for all projects, attaches buffers to it, and sends it requests.
local config = require('squadls.config')
local events = require('squadls.events')
local notify = require('squadls.ui.notify')
local project = require('squadls.project')

local M = {}

local client ---@type vim.lsp.Client?
local trouble ---@type string? Why there is no server. Only a restart tries again.
local waiting = {} ---@type fun(client: vim.lsp.Client)[] Until the server is initialized.
local unanswered = {} ---@type table<{ id?: integer, fail: fun(failure: squadls.Failure) }, true>
local roots = {} ---@type table<string, boolean> Whether the present server has been told of each.

---Neovim gives a server only its own diagnostics, and "fix this" is for those of the others.
---@param params lsp.CodeActionParams
---@return lsp.CodeActionParams
local function with_all_diagnostics(params)
  local all = vim.diagnostic.get(vim.uri_to_bufnr(params.textDocument.uri))
  local here = vim.tbl_filter(function(diagnostic)
    return diagnostic.lnum <= params.range['end'].line and params.range.start.line <= diagnostic.end_lnum
  end, all)
  local context = vim.tbl_extend('force', params.context or {}, { diagnostics = vim.lsp.diagnostic.from(here) })
  return vim.tbl_extend('force', params, { context = context })
end

---@param cmd string[]
---@param dispatchers vim.lsp.rpc.Dispatchers
---@return vim.lsp.rpc.PublicClient
local function spawn(cmd, dispatchers)
  local quiet = vim.tbl_extend('force', dispatchers, {
    -- Told of a crash, Neovim adds a message of its own that waits for Enter.
    on_exit = function()
      dispatchers.on_exit(0, 0)
    end,
  })
  local rpc = require('squadls.secrets').lend(function()
    return vim.lsp.rpc.start(cmd, quiet)
  end)
  local request = rpc.request
  rpc.request = function(method, params, ...)
    if params and method == 'textDocument/codeAction' then
      params = with_all_diagnostics(params)
    end
    return request(method, params, ...)
  end
  return rpc
end

---@param reason string What the requests that have no answer fail with.
local function forget(reason)
  for call in pairs(unanswered) do
    vim.schedule_wrap(call.fail)({ message = reason })
  end
  client, waiting, unanswered = nil, {}, {}
  for root in pairs(roots) do
    roots[root] = false
  end
  require('squadls.tasks').forget()
  require('squadls.marks').refresh()
  events.emit('SquadlsStop')
end

---@param reason string
local function give_up(reason)
  trouble = reason
  notify.error(reason)
end

local function start()
  local settings, problems = config.get()
  vim.tbl_map(notify.warn, problems)
  if vim.fn.executable(settings.cmd[1] or '') == 0 then
    return give_up(require('squadls.build').advice())
  end
  local handlers = require('squadls.handlers')
  local id = vim.lsp.start({
    name = 'squadls',
    cmd = function(dispatchers)
      return spawn(settings.cmd, dispatchers)
    end,
    init_options = { presentsTasks = true },
    handlers = handlers.methods,
    commands = handlers.commands,
    on_init = vim.schedule_wrap(function(started)
      if started == client then
        local due = waiting
        waiting = {}
        for _, use in ipairs(due) do
          use(started)
        end
        events.emit('SquadlsStart')
      end
    end),
    on_attach = require('squadls.marks').refresh,
    on_exit = vim.schedule_wrap(function(_, _, exited)
      if client and client.id == exited and vim.v.exiting == vim.NIL then
        local reason = 'squadls stopped, and its tasks go on; run :Squad restart'
        forget(reason)
        give_up(reason)
      end
    end),
  }, {
    attach = false,
    silent = true,
    reuse_client = function()
      return false
    end,
  })
  client = id and vim.lsp.get_client_by_id(id)
  if not client then
    give_up('squadls could not start; see :checkhealth squadls')
  end
end

---@return vim.lsp.Client?
local function running()
  if not client and not trouble then
    start()
  end
  return client
end

---@param use fun(client: vim.lsp.Client)
local function when_ready(use)
  if client and client.initialized and #waiting == 0 then
    use(client)
  else
    table.insert(waiting, use)
  end
end

---Has the server load a project, and report its tasks.
---@param root string
local function open(root)
  if not roots[root] then
    roots[root] = true
    when_ready(function(ready)
      local added = { { uri = vim.uri_from_fname(root), name = root } }
      ready.workspace_folders = vim.list_extend(ready.workspace_folders or {}, added)
      ready:notify('workspace/didChangeWorkspaceFolders', { event = { added = added, removed = {} } })
    end)
  end
end

---Attaches buf, if it is a file that the user's settings allow.
---@param buf integer
function M.attach(buf)
  local wanted = config.get().attach
  if not project.is_file(buf) or not wanted or type(wanted) == 'function' and not wanted(buf) then
    return
  end
  local server = running()
  if server then
    local root = project.around(vim.fs.dirname(vim.api.nvim_buf_get_name(buf)))
    if root then
      open(root)
    end
    vim.lsp.buf_attach_client(buf, server.id)
  end
end

---Sends a request, and does not wait. A failure is shown, unless on_failure takes it.
---@param method string
---@param params table
---@param on_result? fun(result: any)
---@param on_failure? fun(failure: squadls.Failure)
---@return fun() cancel After it, neither function is called.
function M.request(method, params, on_result, on_failure)
  on_failure = on_failure or function(failure)
    notify.error(failure.message)
  end
  local server = running()
  if not server then
    on_failure({ message = tostring(trouble) })
    return function() end
  elseif params.workspace then
    open(vim.uri_to_fname(params.workspace))
  end
  local call = { fail = on_failure }
  local function settle()
    local was_unanswered = unanswered[call]
    unanswered[call] = nil
    return was_unanswered
  end
  local function on_reply(err, result)
    if not settle() then
      return
    elseif err then
      on_failure({ message = err.message, kind = vim.tbl_get(err, 'data', 'kind') })
    elseif on_result then
      on_result(result)
    end
  end
  unanswered[call] = true
  when_ready(function()
    call.id = unanswered[call] and select(2, server:request(method --[[@as any]], params, on_reply))
  end)
  return function()
    if settle() and call.id then
      server:cancel_request(call.id)
    end
  end
end

---Sends a request and waits, for what Neovim cannot do later, such as the write of :wq.
---@param method string
---@param params table
---@return any result
---@return string? failure
function M.await(method, params)
  local result, failure
  M.request(method, params, function(reply)
    result = reply
  end, function(reply)
    failure = reply.message
  end)
  local answered = vim.wait(60000, function()
    return result ~= nil or failure ~= nil
  end, 10)
  return result, not answered and 'squadls has not answered; try again' or failure
end

---@param done? fun()
function M.restart(done)
  if client then
    client:stop()
    forget('squadls was restarted before it answered')
  end
  trouble = nil
  if running() then
    vim.tbl_map(open, vim.tbl_keys(roots))
    vim.tbl_map(M.attach, vim.tbl_filter(vim.api.nvim_buf_is_loaded, vim.api.nvim_list_bufs()))
    when_ready(done or function() end)
  end
end

---@return vim.lsp.Client? client
---@return string? trouble Why there is none.
function M.client()
  return client, trouble
end

return M
