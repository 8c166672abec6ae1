# helm_release plans only with a chart that it can open.
apiVersion: v2
name: empty
version: 1.0.0
