-- Writes entries of an atlas, removes those that are empty, and forgets the stalest beyond the limit.
local entries, recency = KEYS[1], KEYS[2]
local max_entries, lifetime = tonumber(ARGV[1]), ARGV[2]

local now = microseconds()
for index = 3, #ARGV, 2 do
  local key, entry = ARGV[index], ARGV[index + 1]
  if entry == '' then
    redis.call('HDEL', entries, key)
    -- A host's user may not run ZREM, so the key becomes the next to be forgotten.
    redis.call('ZADD', recency, 0, key)
  else
    redis.call('HSET', entries, key, entry)
    redis.call('ZADD', recency, now, key)
  end
end
keep_freshest(entries, recency, max_entries, lifetime)
