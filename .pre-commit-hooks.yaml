- id: kospace
  name: kospace
  description: Report spacing mistakes in Korean and English text.
  entry: kospace check
  language: python
  # ONNX Runtime has no build for 3.15.
  language_version: python3.14
  files: (?i)\.(md|markdown|txt|html?|srt|vtt|smi|ass|docx|hwpx)$
  # A copy of BUILD_FILE_PATTERN in kospace/cli/files/inputs.py.
  exclude: |-
    (?ix)(^|/)(
      ([^/]*[-_.])?(requirements|constraints)[^/]*|requirements/[^/]+|[^/]+\.(egg|dist)-info/[^/]+
      |CMakeLists|CMakeCache|conanfile|meson_options|compile_flags|runtime|apt|packages
      |robots|(app-)?ads|security|vocab|merges|(md5|sha\d*|check)sums?
    )\.txt$
  # One process loads the models once, and starts its own workers for large input.
  require_serial: true
