-- Sets up the model that agents use, tries it, and offers the check.
local dialog = require('squadls.ui.dialog')
local notify = require('squadls.ui.notify')
local prompt = require('squadls.ui.prompt')
local secrets = require('squadls.secrets')
local server = require('squadls.server')
local tools = require('squadls.tools')

local M = {}

---@class squadls.Setup
---@field workspace string
---@field done? fun() Sends the request that waits for a model.

---@param setup squadls.Setup
---@param provider string? One whose server is asked for its models.
---@param use fun(choices: squadls.Models)
local function list(setup, provider, use)
  server.request('squadls/models/list', { workspace = setup.workspace, provider = provider }, use)
end

---@param setup squadls.Setup
---@param key string
---@param value string
---@param done fun()
---@param failed? fun()
local function set(setup, key, value, done, failed)
  local arguments = { key = key, value = value }
  tools.call({ workspace = setup.workspace, name = 'config_update', arguments = arguments }, done, failed)
end

---@param setup squadls.Setup
local function try(setup)
  list(setup, nil, function(choices)
    local overrides = table.concat(choices.overrides, '\n')
    notify.info(('Trying %s…'):format(choices.model))
    server.request('squadls/models/try', { workspace = setup.workspace }, function(tried)
      local text = overrides .. "\n\nThe check shows whether this project's tests run in a private copy."
      local check = setup.done and 'Run the check first' or 'Run the check'
      dialog.ask(tried.model .. ' answers', text, { check, setup.done and 'Send now' or 'Not now' }, function(choice)
        if choice == check then
          require('squadls.views.check').open(setup.done) -- Side by side, both would ask about a host.
        elseif setup.done then
          setup.done()
        end
      end)
    end, function(failure)
      local text = failure.message .. '\n\n' .. overrides
      dialog.ask(choices.model .. ' does not work', text, { 'Try again', 'Pick again' }, function(choice)
        if choice == 'Try again' then
          try(setup)
        elseif choice then
          M.choose(setup.workspace, nil, setup.done)
        end
      end)
    end)
  end)
end

---@param setup squadls.Setup
---@param name string The provider's.
local function pick_model(setup, name)
  list(setup, name, function(choices)
    local provider = vim.iter(choices.providers):find(function(other)
      return other.name == name
    end) or {}
    local function use(model)
      if vim.trim(model) ~= '' then
        set(setup, 'model', name .. '/' .. vim.trim(model), function()
          try(setup)
        end)
      end
    end
    local function type_one()
      prompt.input('Model of ' .. name, provider.example, use)
    end
    if not provider.models then
      return type_one()
    end
    local another = { name = 'Another model…' }
    prompt.select('Model of ' .. name, vim.list_extend({ another }, provider.models), function(model)
      return ('%-28s %s'):format(model.name, model.detail or '')
    end, function(model)
      if model == another then
        return type_one()
      end
      use(model.name)
    end)
  end)
end

---The server reads its keys when it starts.
---@param variable string
---@param key string
local function keep(variable, key)
  secrets.store(variable, key)
  server.restart()
end

---@param setup squadls.Setup
---@param provider squadls.Provider
local function use_provider(setup, provider)
  if not provider.keyVariable then
    return pick_model(setup, provider.name)
  end
  prompt.secret(provider.hasKey and 'API key (Enter keeps the present one)' or 'API key', function(key)
    if key ~= '' then
      keep(provider.keyVariable, key)
    elseif not provider.hasKey then
      return notify.warn(('%s needs a key; type it, or set $%s'):format(provider.name, provider.keyVariable))
    end
    pick_model(setup, provider.name)
  end)
end

---@param setup squadls.Setup
---@param providers squadls.Provider[]
---@param url string
local function add_server(setup, providers, url)
  -- A new name keeps the server from being sent an earlier one's key.
  local taken, name, number = vim.fn.map(providers, 'v:val.name'), 'custom', 1
  while vim.list_contains(taken, name) do
    number = number + 1
    name = 'custom' .. number
  end
  local function with_key(key)
    if key == '' then
      return pick_model(setup, name)
    end
    local variable = name:upper() .. '_API_KEY'
    set(setup, ('providers.%s.api_key_env'):format(name), variable, function()
      keep(variable, key)
      pick_model(setup, name)
    end)
  end
  prompt.input("The server's URL", url, function(typed)
    set(setup, ('providers.%s.base_url'):format(name), vim.trim(typed), function()
      prompt.secret('API key (Enter if it needs none)', with_key)
    end, function()
      add_server(setup, providers, typed)
    end)
  end)
end

---@param workspace string
---@param reason string? Why a model is needed.
---@param done? fun()
function M.choose(workspace, reason, done)
  local setup = { workspace = workspace, done = done }
  list(setup, nil, function(choices)
    -- With a model that is set and cannot be used, the cure is usually its key.
    if reason and choices.model ~= '' then
      return notify.error(reason .. ' (:Squad model takes a key, or picks another)')
    end
    local own, forget = 'Another server…', 'Forget the keys that were typed here'
    local items = vim.list_extend(vim.list_slice(choices.providers), { own, next(secrets.all()) and forget })
    local title = choices.model == '' and 'Agents need a model. Pick a provider' or 'Replace ' .. choices.model
    prompt.select(title, items, function(item)
      return type(item) == 'string' and item or ('%-12s %s'):format(item.name, item.status)
    end, function(item)
      if item == own then
        add_server(setup, choices.providers, 'http://127.0.0.1:8080/v1')
      elseif item == forget then
        secrets.forget()
        server.restart()
      else
        use_provider(setup, item)
      end
    end)
  end)
end

return M
