-- The box in which every request is written. Its text is kept until the server has taken it.
local drafts = require('squadls.drafts')
local notify = require('squadls.ui.notify')
local project = require('squadls.project')
local prompt = require('squadls.ui.prompt')
local request = require('squadls.request')
local server = require('squadls.server')
local view = require('squadls.ui.view')

local M = {}

---@alias squadls.Sent fun(taken: boolean) After false, true may yet follow.

---@class squadls.Form
---@field key string Names its draft and, without a workspace's path, its buffer.
---@field title string
---@field send fun(asked: squadls.Request, sent: squadls.Sent)
---@field text? string What it starts with, if there is no draft.
---@field options? squadls.Option[]
---@field optional? boolean Whether its text may be empty.
---@field task? squadls.Task
---@field under? integer A window. The box stays below it, and is emptied when its text is taken.

local labels = {
  plan = 'Plan first',
  ['attempts='] = 'Try it several times at once…',
  ['agent='] = 'Give it to one agent…',
  ['file='] = 'Attach a file or an image…',
}

---@param use fun(name: string)
local function pick_agent(use)
  local root = vim.uv.fs_realpath(project.current())
  server.request('squadls/squads/list', { workspace = project.workspace() }, function(result)
    local squad = vim.iter(result.squads):find(function(other)
      return other.projectPath == root
    end)
    if not squad then
      return notify.info('This project has no squad yet; its first task creates one')
    end
    prompt.select('Agent', squad.agents, function(agent)
      return ('%-16s %s'):format(agent.name, agent.role)
    end, function(agent)
      use(agent.name)
    end)
  end)
end

---Options are words at the start of the text, so they are changed, dropped and kept as text is.
---@param buf integer
---@param options squadls.Option[]
local function add_option(buf, options)
  prompt.select('Option', options, function(option)
    return labels[option]
  end, function(option)
    local function add(value)
      if value ~= '' and vim.api.nvim_buf_is_valid(buf) then
        local first = vim.api.nvim_buf_get_lines(buf, 0, 1, true)[1]
        local word, has_options = request.word(option, value), first:find('^%+%+%a')
        vim.api.nvim_buf_set_lines(
          buf,
          0,
          has_options and 1 or 0,
          true,
          { has_options and word .. ' ' .. first or word }
        )
      end
    end
    if option == 'plan' then
      add(nil)
    elseif option == 'agent=' then
      pick_agent(add)
    elseif option == 'attempts=' then
      prompt.input('Attempts', '3', add)
    else
      prompt.input('File', nil, add, 'file')
    end
  end)
end

---@param form squadls.Form
---@return string key Of a command line that failed. It must not take the place of a longer text in the box.
local function command_key(form)
  return form.key .. ' command'
end

---@param form squadls.Form
---@return integer buf
function M.open(form)
  local name, origin = (form.key:gsub(' .*/', ' ')), vim.api.nvim_get_current_win()
  local previous = vim.fn.win_getid(vim.fn.winnr('#'))
  view.close(view.find(name))
  local buf, busy ---@type integer, boolean?

  local function close()
    if vim.api.nvim_get_current_buf() == buf then
      vim.cmd.stopinsert()
      vim.fn.win_gotoid(previous) -- CTRL-W p leads where it did.
      vim.fn.win_gotoid(origin)
    end
    view.close(buf)
  end
  local function submit()
    local typed = view.text(buf)
    local asked = not busy and request.parse(typed, form.options or {})
    if not asked then
      return
    elseif asked.text == '' and not form.optional then
      return notify.warn('Write what you want first')
    elseif not form.under then
      vim.cmd.stopinsert()
    end
    busy = true
    form.send(asked, function(taken)
      busy = false
      local text = drafts.get(form.key) or typed
      if not taken or not vim.startswith(text, typed) then
        return
      end
      -- What was typed meanwhile stays.
      local rest = vim.trim(text:sub(#typed + 1))
      drafts.set(form.key, rest ~= '' and rest or nil)
      if rest == '' and not form.under then
        close()
      elseif vim.api.nvim_buf_is_valid(buf) then
        vim.api.nvim_buf_set_lines(buf, 0, -1, true, vim.split(rest, '\n'))
      end
    end)
  end

  local keys, hints = { { '<CR>', 'Send it; <C-s> does so in Insert mode too', submit } }, { { '<C-s>', 'send' } }
  if form.options then
    table.insert(hints, { '+', #form.options > 1 and 'options' or 'attach' })
    table.insert(keys, {
      '+',
      'Attach a file, or add another option',
      function()
        add_option(buf, form.options)
      end,
    })
  end
  local place = { win = form.under or -1, split = 'below', height = form.under and 4 or 7 }
  buf = view.open({ name = name, task = form.task, keys = keys, place = place, close = close })
  vim.keymap.set({ 'n', 'i' }, '<C-s>', submit, { buffer = buf, desc = 'Send it' })

  local text = vim.iter({ form.key, command_key(form) }):map(drafts.get):join('\n')
  local function save()
    local typed = view.text(buf)
    drafts.set(form.key, vim.trim(typed) ~= '' and typed ~= form.text and typed or nil)
  end
  view.editable(buf, vim.split(text ~= '' and text or form.text or '', '\n'), save)
  save()
  drafts.set(command_key(form), nil)

  local win = vim.fn.bufwinid(buf)
  view.winbar(win, form.title, vim.list_extend(hints, { { 'q', 'close' } }))
  vim.fn.matchadd('SquadlsKey', [[\%^\%(\_s*++\a\%(\\ \|\S\)*\)\+]], 10, -1, { window = win })
  vim.api.nvim_win_set_cursor(win, { vim.api.nvim_buf_line_count(buf), 0 })
  if win == vim.api.nvim_get_current_win() and not form.under then
    vim.cmd.startinsert({ bang = true })
  end
  return buf
end

---Sends text from the command line. If there is none, or only options, the box opens.
---@param form squadls.Form
---@param text string?
---@param open? fun(form: squadls.Form) In place of M.open.
function M.compose(form, text, open)
  local asked, key = request.parse(text or '', form.options or {}), command_key(form)
  if text and text ~= '' then
    drafts.set(key, asked and asked.text == '' and text .. ' ' or text)
  end
  if asked and (asked.text ~= '' or form.optional and asked.attachments) then
    form.send(asked, function(taken)
      if taken and vim.trim(drafts.get(key) or '') == text then
        drafts.set(key, nil)
      end
    end)
  elseif asked then
    (open or M.open)(form)
  end
end

return M
