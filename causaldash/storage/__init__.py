"""What users keep: uploads and studies."""
