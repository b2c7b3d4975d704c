-- Prompts through vim.ui, so that the user's own picker applies. A cancelled one calls nothing.
local format = require('squadls.ui.format')
local notify = require('squadls.ui.notify')

local M = {}

---@return integer
local function width()
  return math.max(20, vim.o.columns - 12)
end

---A prompt that follows a reply must not take keys that were meant for something else.
---@param prompt fun()
local function when_idle(prompt)
  notify.when_idle(function()
    vim.cmd.redraw()
    prompt()
  end)
end

---@param title string
---@return boolean
function M.fits(title)
  return format.line(title, width()) == title
end

---@param title string
---@param default string?
---@param done fun(text: string)
---@param completion string? As for input().
function M.input(title, default, done, completion)
  local label = format.line(title, width()):gsub('([^?…])$', '%1:')
  when_idle(function()
    local options = { prompt = label .. ' ', default = default and format.line(default), completion = completion }
    vim.ui.input(options, function(text)
      if text then
        vim.cmd.redraw()
        done(text)
      end
    end)
  end)
end

---Not through vim.ui, which would show the text and keep it in a history.
---@param title string
---@param done fun(text: string)
function M.secret(title, done)
  when_idle(function()
    local typed, text = pcall(vim.fn.inputsecret, { prompt = title .. ': ', cancelreturn = vim.NIL })
    vim.cmd.redraw()
    if typed and text ~= vim.NIL then
      done(vim.trim(text))
    end
  end)
end

---@generic T
---@param title string
---@param items T[]
---@param describe fun(item: T): string
---@param done fun(item: T)
function M.select(title, items, describe, done)
  local function format_item(item)
    return format.line(describe(item), width())
  end
  when_idle(function()
    local options = { prompt = format.line(title, width()), format_item = format_item, kind = 'squadls' }
    vim.ui.select(items, options, function(item)
      if item ~= nil then
        vim.cmd.redraw()
        done(item)
      end
    end)
  end)
end

---The first choice, which a stray Enter picks, does nothing.
---@param title string
---@param verb string
---@param done fun()
function M.confirm(title, verb, done)
  M.select(title, { 'Leave it', verb }, tostring, function(choice)
    if choice == verb then
      done()
    end
  end)
end

return M
