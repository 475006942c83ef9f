# `otter grade` requires this file. setup.sh installs the same versions without conda.
name: otter-env
channels: [conda-forge]
dependencies:
  - python>=3.11.7,<3.12
  - pip
  - pip: [-r requirements.txt]
