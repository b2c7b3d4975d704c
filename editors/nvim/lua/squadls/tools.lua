-- Calls the server's tools, with prompts made from their schemas.
local Page = require('squadls.ui.page')
local drafts = require('squadls.drafts')
local notify = require('squadls.ui.notify')
local project = require('squadls.project')
local prompt = require('squadls.ui.prompt')
local server = require('squadls.server')
local slow = require('squadls.views.slow')

local M = {}

---@class squadls.ToolCall
---@field workspace string
---@field name string
---@field arguments? table

---What was typed for a call is kept until one succeeds.
---@param call squadls.ToolCall
---@param result squadls.Result
---@return boolean
local function succeeded(call, result)
  if result.success then
    drafts.set('tool ' .. call.name, nil)
  end
  return result.success
end

---@param call squadls.ToolCall
---@param done? fun(result: squadls.Result, call: squadls.ToolCall) On success. By default, the result is a message.
---@param failed? fun(result: squadls.Result) After its message.
function M.call(call, done, failed)
  slow.request('tool ' .. call.name, 'squadls/tools/call', call, function(result)
    if not succeeded(call, result) then
      notify.error(result.text)
      if failed then
        failed(result)
      end
    elseif done then
      done(result, call)
    else
      notify.info(result.text)
    end
  end)
end

---Asks for one argument. An empty answer leaves it out.
---@param name string
---@param schema table
---@param default any
---@param done fun(value: any)
local function ask(name, schema, default, done)
  local types = type(schema.type) == 'table' and schema.type or { schema.type }
  local title = schema.description and ('%s (%s)'):format(name, (schema.description:gsub('%.$', ''))) or name
  local choices = schema.enum or vim.list_contains(types, 'boolean') and { true, false }
  if choices then
    return prompt.select(title, choices, tostring, done)
  end
  if default ~= nil and type(default) ~= 'string' then
    default = vim.json.encode(default)
  end
  prompt.input(title, default, function(text)
    local is_json, value = pcall(vim.json.decode, text)
    if text == '' then
      done(nil)
    elseif is_json and not vim.list_contains(types, 'string') then
      done(value)
    else
      done(text) -- If that is the wrong type, the server says so.
    end
  end)
end

---Asks for the required arguments that are not given, and offers the others.
---@param tool squadls.Tool
---@param given table<string, any>
---@param done fun(arguments: table)
local function fill(tool, given, done)
  local key, properties = 'tool ' .. tool.name, tool.inputSchema.properties or {}
  local earlier, arguments = drafts.get(key) or {}, vim.deepcopy(given)
  local required = tool.inputSchema.required or {}
  local optional = vim.tbl_filter(function(name)
    return given[name] == nil and not vim.list_contains(required, name)
  end, vim.tbl_keys(properties))
  table.sort(optional)

  local function set(name, go_on)
    ask(name, properties[name] or {}, arguments[name] or earlier[name], function(value)
      arguments[name], earlier[name] = value, value
      drafts.set(key, earlier)
      go_on()
    end)
  end
  local function offer()
    if #optional == 0 then
      return done(arguments)
    end
    prompt.select(tool.name, vim.list_extend({ '' }, optional), function(name)
      local value = arguments[name] == nil and '…' or ' = ' .. vim.json.encode(arguments[name])
      return name == '' and 'Run' or 'Set ' .. name .. value
    end, function(name)
      if name == '' then
        return done(arguments)
      end
      set(name, offer)
    end)
  end
  local missing = vim.iter(required):filter(function(name)
    return given[name] == nil
  end)
  local function step()
    local name = missing:next()
    if name then
      set(name, step)
    else
      offer()
    end
  end
  step()
end

---@param name string If it is empty, the user picks a tool.
---@param given table<string, any> Arguments that are not asked for.
---@param done fun(call: squadls.ToolCall)
local function prepare(name, given, done)
  local workspace = project.workspace()
  server.request('squadls/tools/list', { workspace = workspace }, function(result)
    local function use(tool)
      fill(tool, given, function(arguments)
        done({ workspace = workspace, name = tool.name, arguments = next(arguments) and arguments or nil })
      end)
    end
    if name == '' then
      table.sort(result.tools, function(a, b) -- The user's own come first.
        return ('%s %s'):format(a.source == 'builtin', a.name) < ('%s %s'):format(b.source == 'builtin', b.name)
      end)
      return prompt.select('Tool', result.tools, function(tool)
        return ('%-20s %s'):format(tool.name, tool.description)
      end, use)
    end
    for _, tool in ipairs(result.tools) do
      if tool.name == name then
        return use(tool)
      end
    end
    notify.error(('There is no tool %s; :Squad tool lists them'):format(name))
  end)
end

---Calls a tool, with prompts for the arguments that are not given.
---@param name string
---@param given table<string, any>
---@param done? fun(result: squadls.Result, call: squadls.ToolCall)
function M.run(name, given, done)
  prepare(name, given, function(call)
    M.call(call, done)
  end)
end

---Runs a tool in a view, which then shows its result.
---@param name string
function M.show(name)
  prepare(name, {}, function(call)
    slow.show('tool ' .. call.name, 'squadls/tools/call', call, function(result)
      return Page.new():text(result.text, not succeeded(call, result) and 'SquadlsBad' or nil)
    end)
  end)
end

return M
