monitoring:
  prometheus: {enabled: true}
