-- Returns an atlas's keys and entries, in turn.
return redis.call('HGETALL', KEYS[1])
