-- Starts every script on a campaign's keys.
local state, prior, slots, changes = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local lifetime = tonumber(ARGV[1])

local function is_fenced(fence)
  local marks = redis.call('HMGET', state, 'retired', 'revoked:' .. fence)
  return marks[1] or marks[2]
end

-- Renews seldom, since each renewal goes to the append-only file.
local function keep_alive()
  for _, key in ipairs(KEYS) do
    local left = redis.call('PTTL', key)
    if left ~= -2 and left < lifetime * 0.99 then
      redis.call('PEXPIRE', key, ARGV[1])
    end
  end
end

