conf:
  keystone:
    DEFAULT: {max_token_size: 255}
