-- For a hash whose fields are also in a sorted set, scored by when each was last written.

local function microseconds()
  local time = redis.call('TIME')
  return time[1] .. string.format('%06d', time[2])
end

-- Forgets the stalest fields beyond the limit, and keeps the rest for `lifetime` milliseconds.
local function keep_freshest(hash, recency, limit, lifetime)
  for _ = limit + 1, redis.call('ZCARD', recency) do
    redis.call('HDEL', hash, redis.call('ZPOPMIN', recency)[1])
  end
  redis.call('PEXPIRE', hash, lifetime)
  redis.call('PEXPIRE', recency, lifetime)
end
