-- The review tab: a panel, and one file, inline or with its two sides in diff mode.
local events = require('squadls.events')
local files = require('squadls.review.file')
local format = require('squadls.ui.format')
local notes = require('squadls.review.notes')
local notify = require('squadls.ui.notify')
local panel = require('squadls.review.panel')
local server = require('squadls.server')
local sides = require('squadls.review.sides')
local tasks = require('squadls.tasks')
local view = require('squadls.ui.view')

local M = {}

---@class squadls.Review
---@field task squadls.Task
---@field diff squadls.Diff
---@field files squadls.ShownFile[] In the diff's order.
---@field index integer The file that is shown.
---@field tests squadls.Test[]
---@field all_tests? boolean Whether the panel lists every one.
---@field tab squadls.Tab
---@field wins { panel: integer, after: integer, before?: integer } Inline, there is no before.
---@field panel integer Its buffer.
---@field buffers table<string, table<squadls.Side, integer>> By path, made when first needed.
---@field keys squadls.Key[]
---@field quickfix? integer The id of its list.
---@field loads integer Counts the reloads, whose replies can overtake one another.
local Review = {}
Review.__index = Review

local min_columns_for_panel_beside = 100
local min_columns_for_two_sides = 150

local open = {} ---@type table<string, squadls.Review>
local prefers_inline ---@type boolean? The user's last choice.

---@return boolean is_whole False from when a window or a buffer has gone, a moment before the review closes.
function Review:is_whole()
  return open[self.task.id] == self
    and vim.api.nvim_buf_is_loaded(self.panel)
    and vim.iter(vim.tbl_values(self.wins)):all(vim.api.nvim_win_is_valid)
end

---@return squadls.ShownFile
function Review:file()
  return self.files[self.index]
end

---@param path string
---@return integer?
function Review:index_of(path)
  return (vim.iter(ipairs(self.files)):find(function(_, file)
    return file.path == path
  end))
end

---@param index integer
---@return table<squadls.Side, integer>
function Review:buffers_of(index)
  local file = self.files[index]
  if not self.buffers[file.path] then
    local pair = {}
    for _, side in ipairs({ 'before', 'after' }) do
      local name = ('%s/%s/%s'):format(self.task.id, side, format.line(file.path))
      pair[side] = view.buffer({ name = name, task = self.task, keys = self.keys })
      view.fill(pair[side], file.lines[side])
      view.colour(pair[side], file.path)
    end
    self.buffers[file.path] = pair
    vim.api.nvim_create_autocmd('BufWinEnter', {
      buffer = pair.after,
      callback = vim.schedule_wrap(function()
        self:follow(self:index_of(file.path), pair.after)
      end),
    })
  end
  return self.buffers[file.path]
end

---Quickfix puts a file's text in whichever window it likes. This moves it to its place.
---@param index integer?
---@param buf integer
function Review:follow(index, buf)
  local win, line = vim.api.nvim_get_current_win(), vim.fn.line('.')
  if not self:is_whole() or not index or vim.api.nvim_get_current_buf() ~= buf then
    return
  elseif win == self.wins.after and index == self.index then
    return
  elseif vim.api.nvim_get_current_tabpage() ~= self.tab.page then
    vim.cmd('silent! buffer #')
  elseif not vim.list_contains(vim.tbl_values(self.wins), win) then
    vim.api.nvim_win_close(win, true)
  end
  self:show(index, line)
end

function Review:draw()
  if self:is_whole() then
    panel.draw(self)
    sides.decorate(self)
  end
end

---Shows a file, with the cursor on a line of its new text: by default, the first change to decide on.
---@param index integer
---@param line integer?
function Review:show(index, line)
  self.index = index
  vim.api.nvim_set_current_win(self.wins.after)
  vim.api.nvim_win_set_buf(self.wins.panel, self.panel)
  sides.show(self, line)
  panel.draw(self)
end

---@param inline boolean
function Review:lay_out(inline)
  local before = self.wins.before
  self.wins.before = nil
  if before then
    vim.api.nvim_win_call(before, vim.cmd.diffoff)
    vim.api.nvim_win_close(before, true)
  end
  if not inline then
    local buf = self:buffers_of(self.index).before
    self.wins.before = vim.api.nvim_open_win(buf, false, { win = self.wins.after, split = 'left' })
  end
  vim.cmd.wincmd('=')
end

function Review:switch_layout()
  prefers_inline = self.wins.before ~= nil
  self:lay_out(prefers_inline)
  self:show(self.index, vim.fn.line('.', self.wins.after))
end

---Makes the findings the current quickfix list.
function Review:list_findings()
  local items = {}
  for _, note in ipairs(notes.findings(self.task)) do
    local index, path = self:index_of(note.path), vim.fs.joinpath(vim.uri_to_fname(self.task.workspace), note.path)
    table.insert(items, notes.quickfix_item(note, index and self:buffers_of(index).after or vim.fn.bufadd(path)))
  end
  local list = { title = 'Findings of task ' .. self.task.id, items = items }
  if self.quickfix and vim.fn.getqflist({ id = 0 }).id == self.quickfix then
    vim.fn.setqflist({}, 'r', list)
  elseif #items > 0 then
    vim.fn.setqflist({}, ' ', list)
    self.quickfix = vim.fn.getqflist({ id = 0 }).id
  end
end

---Finding them can take a while, so the review does not wait for it.
function Review:load_tests()
  local load = self.loads
  server.request('squadls/tasks/tests', { id = self.task.id }, function(result)
    if load == self.loads then
      self.tests = result.tests
      self:draw()
    end
  end)
end

---@param diff squadls.Diff
---@return boolean changed Whether there is something else to show.
function Review:take(diff)
  local earlier = self.files
  self.diff, self.files = diff, vim.tbl_map(function(file)
    return files.of(file, self.task)
  end, diff.files)
  return not vim.deep_equal(earlier, self.files)
end

---Fetches the diff again, and shows what is left of it without moving the user.
function Review:reload()
  self.loads = self.loads + 1
  local load = self.loads
  server.request('squadls/tasks/diff', { id = self.task.id }, function(diff)
    if not self:is_whole() or load ~= self.loads then
      return
    elseif #diff.files == 0 then
      M.close(self.task.id)
      return notify.info(('Task %s now changes no files'):format(self.task.id))
    end
    self.task = tasks.latest(self.task)
    local path, line, version = self:file().path, vim.fn.line('.', self.wins.after), self.diff.version
    if self:take(diff) then
      self.index = self:index_of(path) or 1
      for _, file in ipairs(self.files) do
        for side, buf in pairs(self.buffers[file.path] or {}) do
          view.fill(buf, file.lines[side])
        end
      end
      sides.show(self, self:file().path == path and line or nil)
      self:list_findings()
    end
    self:draw()
    self:load_tests()
    if diff.version ~= version then
      notify.warn(('Task %s has a new diff, which the review now shows'):format(self.task.id))
    end
  end)
end

function Review:watch()
  local id = self.task.id
  local reload = events.batched(function()
    self:reload()
  end)
  events.on_task(self.panel, id, function(changed)
    if tasks.is_open(self.task) and not tasks.is_open(changed) then
      M.close(id)
    elseif tasks.is_active(changed) then
      self.task = changed
      self:draw()
    else
      reload()
    end
  end)
  local group = vim.api.nvim_create_augroup('squadls.review.' .. id, {})
  vim.api.nvim_create_autocmd('WinClosed', {
    group = group,
    callback = function(event)
      if vim.list_contains(vim.tbl_values(self.wins), tonumber(event.match)) then
        vim.schedule(function()
          if open[id] == self then
            M.close(id)
          end
        end)
      end
    end,
  })
  vim.api.nvim_create_autocmd('WinResized', {
    group = group,
    callback = events.batched(function()
      self:draw()
    end),
  })
end

---@param task squadls.Task
---@param diff squadls.Diff
local function create(task, diff)
  local review = setmetatable({ task = task, buffers = {}, tests = {}, loads = 0 }, Review)
  open[task.id] = review
  review:take(diff)
  review.index = vim.iter(ipairs(review.files)):find(function(_, file)
    return #file.hunks > 0
  end) or 1
  review.keys = require('squadls.review.keys').of(review)
  review.panel = view.buffer({ name = task.id .. '/review', task = task, keys = review.keys })
  review.tab = view.tab(review.panel)

  local top, is_beside = vim.api.nvim_get_current_win(), vim.o.columns >= min_columns_for_panel_beside
  local place = { win = -1, split = is_beside and 'right' or 'below' }
  review.wins = { panel = top, after = vim.api.nvim_open_win(review:buffers_of(review.index).after, false, place) }
  view.dress(top)
  if is_beside then
    vim.api.nvim_win_set_width(top, math.max(40, math.min(48, math.floor(vim.o.columns / 4))))
  else
    vim.api.nvim_win_set_height(top, math.floor(vim.o.lines * 0.4))
  end
  vim.wo[top][is_beside and 'winfixwidth' or 'winfixheight'] = true
  review:lay_out(prefers_inline or prefers_inline == nil and vim.o.columns < min_columns_for_two_sides)
  review:show(review.index)
  vim.api.nvim_set_current_win(top)
  vim.fn.cursor(task.proof and vim.fn.search('^$', 'n') + 1 or 1, 1)
  review:list_findings()
  review:load_tests()
  review:watch()
end

---@param task squadls.Task
function M.open(task)
  server.request('squadls/tasks/diff', { id = task.id }, function(diff)
    if #diff.files == 0 then
      return notify.info(('Task %s has changed no files'):format(task.id))
    end
    notify.when_idle(function()
      if open[task.id] then
        vim.api.nvim_set_current_tabpage(open[task.id].tab.page)
      else
        create(tasks.latest(task), diff)
      end
    end)
  end)
end

---@param id string
---@return squadls.Review?
function M.of(id)
  return open[id]
end

---Closes a task's review, if it has one.
---@param id string
function M.close(id)
  local review = open[id]
  if not review then
    return
  end
  open[id] = nil
  vim.api.nvim_del_augroup_by_name('squadls.review.' .. id)
  if review.quickfix then
    vim.fn.setqflist({}, 'r', { id = review.quickfix, items = {} })
  end
  if vim.api.nvim_tabpage_is_valid(review.tab.page) then
    require('squadls.review.edit').rescue(review.tab.page)
  end
  view.close_tab(review.tab)
  view.close(review.panel)
  for _, pair in pairs(review.buffers) do
    vim.tbl_map(view.close, pair)
  end
end

return M
