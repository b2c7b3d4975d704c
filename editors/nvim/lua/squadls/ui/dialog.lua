-- A question with more to read than a prompt can hold. Its choices come last, so none is picked unread.
local Page = require('squadls.ui.page')
local format = require('squadls.ui.format')
local notify = require('squadls.ui.notify')
local view = require('squadls.ui.view')

local M = {}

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

  local function step()
    local line = vim.fn.line('.')
    vim.fn.cursor((line < first or line == #page.lines) and first or line + 1, 1)
  end
  local pick = view.on_item(function(row)
    chosen = row.choice
    view.close(vim.api.nvim_get_current_buf())
  end)
  local keys = { { '<Tab>', 'Go to the next choice', step }, { '<CR>', 'Pick the choice', pick } }
  local buf = view.float({ name = 'question', keys = keys }, page, {
    title = (' %s '):format(format.line(title, math.min(72, vim.o.columns - 8))),
    footer = ' <Tab> next choice  <CR> pick  q leave ',
    footer_pos = 'right',
  })
  vim.wo[0][0].cursorline = true
  vim.api.nvim_create_autocmd('BufWipeout', {
    buffer = buf,
    callback = vim.schedule_wrap(function()
      done(chosen)
    end),
  })
end

---It waits until the user is idle, and opens with the cursor on no choice.
---@param title string
---@param text string
---@param choices string[]
---@param done fun(choice: string?) With nil if the user has left it.
function M.ask(title, text, choices, done)
  notify.when_idle(function()
    open(title, text, choices, done)
  end)
end

return M
