{ 'stand-in': { groups: [{ name: 'stand-in', rules: [{ alert: 'Down', expr: 'up == 0' }] }] } }
