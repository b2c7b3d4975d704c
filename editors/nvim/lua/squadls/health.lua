-- :checkhealth squadls
local M = {}

local patience = 3 * 60 * 1000 -- A local model may have to be loaded.

---@param program string
local function doctor(program)
  vim.health.start('squadls doctor')
  local folder = require('squadls.project').current()
  local run = require('squadls.secrets').lend(function()
    return vim.system({ program, 'doctor', '--json' }, { text = true, cwd = folder })
  end)
  local done = run:wait(patience)
  local is_json, report = pcall(vim.json.decode, done.stdout)
  if not is_json or not report.checks then
    return vim.health.error(('"squadls doctor" gave no report: %s%s'):format(done.stderr, done.stdout))
  end
  for _, check in ipairs(report.checks) do
    local text = table.concat({ check.name .. ': ' .. check.message, unpack(check.details or {}) }, '\n')
    local advice = { check.fix, check.name == 'model' and 'Or run :Squad model.' or nil }
    if check.status == 'ok' then
      vim.health.ok(text)
    else
      vim.health[check.status == 'warning' and 'warn' or 'error'](text, check.fix and advice)
    end
  end
end

---@param program string
---@return boolean works
local function check_program(program)
  if vim.fn.executable(program) == 0 then
    vim.health.error(('%s is not installed'):format(program), {
      'Run :Squad build, which needs Go and make.',
      'Or put squadls on PATH, or set vim.g.squadls.cmd, and run :Squad restart.',
    })
    return false
  end
  local version = vim.system({ program, 'version' }, { text = true }):wait(10000)
  if version.code ~= 0 then
    vim.health.error(('%s does not run: %s'):format(program, version.stderr))
    return false
  end
  vim.health.ok(('%s: %s'):format(vim.fn.exepath(program), vim.trim(version.stdout)))
  return true
end

function M.check()
  vim.health.start('squadls')
  local config, problems = require('squadls.config').get()
  for _, problem in ipairs(problems) do
    vim.health.warn(problem, ':help squadls-config')
  end
  local works = check_program(config.cmd[1] or '')

  local client, trouble = require('squadls.server').client()
  if client then
    vim.health.ok(('The server is running, with %d buffers'):format(vim.tbl_count(client.attached_buffers)))
  elseif trouble then
    vim.health.error(trouble, 'What it wrote is in ' .. vim.lsp.log.get_filename())
  else
    vim.health.info('The server starts with the first file or :Squad command.')
  end
  if #vim.lsp.get_clients({ name = 'squadls' }) > (client and 1 or 0) then
    vim.health.warn('A second squadls is running', 'Remove vim.lsp.enable("squadls"): the plugin starts its own.')
  end
  if works then
    doctor(config.cmd[1])
  end
end

return M
