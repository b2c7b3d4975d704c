-- A question with more to read than a prompt can hold. Its choices come last, so none is picked unread.
local Page = require('squadls.ui.page')
local format = require('squadls.ui.format')
local notify = require('squadls.ui.notify')
local view = require('squadls.ui.view')

local M = {}

local count = 0

---@param title string
---@param text string
---@param choices string[]
---@param done fun(choice: string?)
local function open(title, text, choices, done)
  local page = Page.new():text(vim.trim(text)):gap()
  local first, chosen = #page.lines + 1, nil
  for _, choice in ipairs(choices) do
    page:add({ { '▸ ', 'SquadlsKey' }, { choice, 'SquadlsName' } }, { choice = choice })
  end

  local buf
  local function close()
    view.close(buf)
  end
  local function step()
    local line = vim.fn.line('.')
    vim.fn.cursor((line < first or line == #page.lines) and first or line + 1, 1)
  end
  local pick = view.on_item(function(row)
    chosen = row.choice
    close()
  end)
  count = count + 1
  buf = view.buffer({
    name = count .. '/question',
    keys = {
      { '<Tab>', 'Go to the next choice', step },
      { '<CR>', 'Pick the choice', pick },
      { 'q', 'Leave it', close },
      { '<Esc>', 'Leave it', close },
    },
  })
  vim.bo[buf].bufhidden = 'wipe'
  page:draw(buf)
  local width = math.min(76, vim.o.columns - 4)
  local win = vim.api.nvim_open_win(buf, true, {
    relative = 'editor',
    row = 2,
    col = math.floor((vim.o.columns - width) / 2) - 1,
    width = width,
    height = 1,
    style = 'minimal',
    border = 'rounded',
    title = (' %s '):format(format.line(title, width - 4)),
    footer = ' <Tab> next choice  <CR> pick  q leave ',
    footer_pos = 'right',
  })
  view.dress(win)
  vim.wo[win][0].cursorline = true
  vim.api.nvim_win_set_height(win, math.min(vim.api.nvim_win_text_height(win, {}).all, vim.o.lines - 7))
  vim.api.nvim_create_autocmd('WinLeave', { buffer = buf, callback = vim.schedule_wrap(close) })
  vim.api.nvim_create_autocmd('BufWipeout', {
    buffer = buf,
    callback = vim.schedule_wrap(function()
      done(chosen)
    end),
  })
end

---It waits until the user is not typing, and opens with the cursor on no choice.
---@param title string
---@param text string
---@param choices string[]
---@param done fun(choice: string?) With nil if the user has left it.
function M.ask(title, text, choices, done)
  notify.outside('[icrRt]', function()
    open(title, text, choices, done)
  end)
end

return M
