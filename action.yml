name: gruntle
description: Checks a Terragrunt, Terraform or OpenTofu tree, and says in one comment what a pull request will do to it.
inputs:
  dir:
    description: The folder to evaluate.
    default: .
  since:
    description: The git revision to compare with. By default, where the pull request left its base; outside one, none.
    default: ${{ github.base_ref && format('origin/{0}...', github.base_ref) || '' }}
  comment:
    description: Whether to keep a comment on the pull request. The job summary has the same text either way.
    default: "true"
  token:
    description: Downloads the release and writes the comment. gruntle itself never gets it.
    default: ${{ github.token }}
outputs:
  matrix:
    description: The affected units, as the matrix of another job. Without `since` it is empty text, which `fromJSON` refuses.
    value: ${{ steps.report.outputs.matrix }}
runs:
  using: composite
  steps:
    - name: Install gruntle
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/install.sh"
      env:
        GH_TOKEN: ${{ inputs.token }}
        RELEASES: ${{ github.action_repository || github.repository }}
    - name: Check and compare
      id: report
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/report.sh"
      env:
        DIR: ${{ inputs.dir }}
        SINCE: ${{ inputs.since }}
    - name: Comment
      if: ${{ !cancelled() && steps.report.outputs.comment && inputs.comment == 'true' && github.event.pull_request.number }}
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/comment.sh"
      env:
        GH_TOKEN: ${{ inputs.token }}
        COMMENT: ${{ steps.report.outputs.comment }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
