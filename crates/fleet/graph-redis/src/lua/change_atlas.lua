-- Writes entries of an atlas, removes those that are empty, and forgets the stalest beyond the limit.
local entries, recency = KEYS[1], KEYS[2]
local max_entries, lifetime = tonumber(ARGV[1]), ARGV[2]

local time = redis.call('TIME')
local now = time[1] .. string.format('%06d', time[2])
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
for _ = max_entries + 1, redis.call('ZCARD', recency) do
  redis.call('HDEL', entries, redis.call('ZPOPMIN', recency)[1])
end
redis.call('PEXPIRE', entries, lifetime)
redis.call('PEXPIRE', recency, lifetime)
