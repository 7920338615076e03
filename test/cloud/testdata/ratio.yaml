stages:
  nova:
    values: {conf: {nova: {DEFAULT: {cpu_allocation_ratio: 7}}}}
