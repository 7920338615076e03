storageClass: {name: general, defaultClass: true}
