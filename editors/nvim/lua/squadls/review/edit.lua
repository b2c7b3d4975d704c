-- The text that a task proposes for a file, in a buffer whose :write makes it the proposal.
local format = require('squadls.ui.format')
local notify = require('squadls.ui.notify')
local server = require('squadls.server')
local view = require('squadls.ui.view')

local M = {}

---As Neovim reads a file: in one with mixed endings, each line keeps its own.
---@param text string
---@return string[] lines
---@return fun(lines: string[]): string join
local function split(text)
  local mark = text:match('^\239\187\191') or ''
  local ending = text:find('\r\n') and not ('.' .. text):find('[^\r]\n') and '\r\n' or '\n'
  local last = vim.endswith(text, ending) and ending or ''
  return vim.split(text:sub(#mark + 1, #text - #last), ending, { plain = true }),
    function(lines)
      return mark .. table.concat(lines, ending) .. last
    end
end

---@param id string
---@param path string
---@param text string
---@param base string? What the proposal must still be.
---@return string? failure
local function send(id, path, text, base)
  local diff, failure = server.await('squadls/tasks/diff', { id = id })
  if not diff then
    return failure
  end
  local is_current = not base
    or vim.iter(diff.files):any(function(file)
      return file.path == path and file.after == base
    end)
  if not is_current then
    return ('The proposal for %s has changed since you opened it; :write! replaces it'):format(path)
  end
  return select(2, server.await('squadls/tasks/edit', { id = id, version = diff.version, path = path, text = text }))
end

---@param review squadls.Review
---@param line integer
function M.open(review, line)
  local id, path, base = review.task.id, review:file().path, review.diff.files[review.index].after
  if type(base) ~= 'string' then
    return notify.warn(('The task proposes no text for %s'):format(path))
  end
  local name = ('%s/edit/%s'):format(id, format.line(path))
  local buf = view.find(name)
  if buf and vim.fn.win_gotoid(vim.fn.win_findbuf(buf)[1] or 0) == 1 then
    return
  elseif not buf then
    buf = view.buffer({ name = name, task = review.task })
    local lines, join = split(base)
    view.editable(buf, lines)
    view.colour(buf, path)
    local indent = view.text(buf):match('\n([ \t]+)[^%s*]') or '  '
    vim.bo[buf].expandtab, vim.bo[buf].shiftwidth = not indent:find('\t'), indent:find('\t') and 0 or #indent
    vim.bo[buf].buftype, vim.bo[buf].modified = 'acwrite', false
    vim.api.nvim_create_autocmd('BufReadCmd', { -- For :edit!
      buffer = buf,
      callback = function()
        vim.api.nvim_buf_set_lines(buf, 0, -1, true, (split(base)))
        view.colour(buf, path)
      end,
    })
    vim.api.nvim_create_autocmd('BufWriteCmd', {
      buffer = buf,
      callback = function(event)
        local text = join(vim.api.nvim_buf_get_lines(buf, 0, -1, true))
        if event.match ~= vim.api.nvim_buf_get_name(buf) then
          return notify.error('This buffer is written only to the proposal; yank its text for another file')
        end
        local failure = send(id, path, text, vim.v.cmdbang == 0 and base or nil)
        if failure then
          return notify.error(failure)
        end
        base, vim.bo[buf].modified = text, false
      end,
    })
  end
  vim.bo[buf].bufhidden = 'wipe'
  local win = vim.api.nvim_open_win(buf, true, { win = -1, split = 'below', height = math.floor(vim.o.lines / 2) })
  vim.cmd.diffoff()
  vim.wo[win][0].foldenable = false
  view.winbar(win, 'The proposal for ' .. path, { { ':w', 'propose this' }, { ':q', 'back' } })
  vim.fn.cursor(line, 1)
end

---@param buf integer
---@return boolean
local function is_unwritten(buf)
  return vim.b[buf].squadls_task ~= nil and vim.bo[buf].buftype == 'acwrite' and vim.bo[buf].modified
end

---@param id string
---@return integer? buf One with an edit of the task's proposal that has not been written.
function M.unwritten(id)
  return vim.iter(vim.api.nvim_list_bufs()):find(function(buf)
    return vim.b[buf].squadls_task == id and is_unwritten(buf)
  end)
end

---Lets the edits that are not written outlive a tab, and lists them in :buffers.
---@param tab integer
function M.rescue(tab)
  for _, win in ipairs(vim.api.nvim_tabpage_list_wins(tab)) do
    local buf = vim.api.nvim_win_get_buf(win)
    if is_unwritten(buf) then
      vim.bo[buf].bufhidden, vim.bo[buf].buflisted = 'hide', true
      vim.schedule(function()
        notify.warn(('Your edit of the proposal is not written; it is in :buffer %d'):format(buf))
      end)
    end
  end
end

return M
