for index = 2, #ARGV do
  redis.call('HSET', state, 'revoked:' .. ARGV[index], 1)
end
keep_alive()
