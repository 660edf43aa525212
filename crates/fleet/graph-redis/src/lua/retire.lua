redis.call('UNLINK', state, prior, slots, changes)
redis.call('HSET', state, 'retired', 1)
keep_alive()
